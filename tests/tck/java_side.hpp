#pragma once

#include "subject.hpp"

#include <jni.h>

// Java's objects as Weir's interfaces. Each call is passed on as it is, on the same thread.
namespace weir::tck {

/// Starts the JVM, and gives the class `Bridge`.
jclass start_java(const std::string& class_path);

/// The calling thread's, which is attached if it is a worker.
JNIEnv& java();

/// Null gives null.
std::shared_ptr<subscriber<number>> subscriber_from(jobject given);
std::shared_ptr<subscription> subscription_from(jobject given);

/// An error that a Java subscriber gets back as the same object.
error error_from(jthrowable given);

/// How Java holds an object of Weir's. Java says nothing when it has done, so none is ever freed.
template <class T>
jlong handle_of(std::shared_ptr<T> object) {
  return reinterpret_cast<jlong>(new std::shared_ptr<T>{std::move(object)});
}

template <class T>
T& object_of(jlong handle) {
  return **reinterpret_cast<std::shared_ptr<T>*>(handle); // NOLINT(performance-no-int-to-ptr)
}

} // namespace weir::tck
