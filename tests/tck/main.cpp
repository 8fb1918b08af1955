// Runs the Reactive Streams TCK in a JVM inside this process. These are the native methods of
// Bridge.java, and `Bridge.run` does the rest.

#include "java_side.hpp"

#include <cstdio>

namespace weir::tck {
namespace {

context* root = nullptr;
std::vector<subject> subjects;

const subject& subject_at(jint index) {
  return subjects.at(static_cast<std::size_t>(index));
}

/// The name of a `Bridge.Kind`.
const char* kind_of(const subject& one) {
  if (one.make_processor) {
    return one.multicasts ? "MULTICAST_PROCESSOR" : "PROCESSOR";
  }
  if (one.make_subscriber) {
    return "SUBSCRIBER";
  }
  return one.ordered ? "PUBLISHER" : "UNORDERED_PUBLISHER";
}

/// Weir refuses only null, for which Java has an exception of its own.
template <class Body>
void refusing_null(JNIEnv* env, Body body) {
  if (const auto thrown = detail::guarded(body)) {
    env->ThrowNew(env->FindClass(thrown->code() == errc::invalid_argument
                                     ? "java/lang/NullPointerException"
                                     : "java/lang/IllegalStateException"),
                  thrown->what());
  }
}

template <class Function>
JNINativeMethod native(const char* name, const char* signature, Function function) {
  return {const_cast<char*>(name), const_cast<char*>(signature),
          reinterpret_cast<void*>(+function)};
}

using publisher_ptr = std::shared_ptr<publisher<number>>;
using subscriber_ptr = std::shared_ptr<subscriber<number>>;

std::vector<JNINativeMethod> natives() {
  return {
      native("subjects", "()I", [](JNIEnv*, jclass) { return static_cast<jint>(subjects.size()); }),
      native("name", "(I)Ljava/lang/String;",
             [](JNIEnv* env, jclass, jint index) {
               return env->NewStringUTF(subject_at(index).name.c_str());
             }),
      native("kind", "(I)Ljava/lang/String;",
             [](JNIEnv* env, jclass, jint index) {
               return env->NewStringUTF(kind_of(subject_at(index)));
             }),
      native("newPublisher", "(IJ)J",
             [](JNIEnv*, jclass, jint index, jlong count) {
               return handle_of(subject_at(index).make_publisher(*root, count));
             }),
      native("newFailed", "(I)J",
             [](JNIEnv*, jclass, jint index) {
               return handle_of(subject_at(index).make_failed(*root));
             }),
      native("newSubscriber", "(I)J",
             [](JNIEnv*, jclass, jint index) {
               return handle_of(subject_at(index).make_subscriber(*root));
             }),
      native("newProcessor", "(I)[J",
             [](JNIEnv* env, jclass, jint index) {
               const auto made = subject_at(index).make_processor(*root);
               const std::array ends{handle_of(subscriber_ptr{made}),
                                     handle_of(publisher_ptr{made})};
               jlongArray both = env->NewLongArray(2);
               env->SetLongArrayRegion(both, 0, 2, ends.data());
               return both;
             }),
      native("subscribe", "(JLjava/lang/Object;)V",
             [](JNIEnv* env, jclass, jlong self, jobject given) {
               refusing_null(env, [&] {
                 object_of<publisher<number>>(self).subscribe(subscriber_from(given));
               });
             }),
      native("onSubscribe", "(JLjava/lang/Object;)V",
             [](JNIEnv* env, jclass, jlong self, jobject given) {
               refusing_null(env, [&] {
                 object_of<subscriber<number>>(self).on_subscribe(subscription_from(given));
               });
             }),
      native("onNext", "(JJ)V",
             [](JNIEnv*, jclass, jlong self, jlong element) {
               object_of<subscriber<number>>(self).on_next(element);
             }),
      native("onError", "(JLjava/lang/Throwable;)V",
             [](JNIEnv*, jclass, jlong self, jthrowable given) {
               object_of<subscriber<number>>(self).on_error(error_from(given));
             }),
      native(
          "onComplete", "(J)V",
          [](JNIEnv*, jclass, jlong self) { object_of<subscriber<number>>(self).on_complete(); }),
      native("request", "(JJ)V",
             [](JNIEnv*, jclass, jlong self, jlong count) {
               object_of<subscription>(self).request(count);
             }),
      native("cancel", "(J)V",
             [](JNIEnv*, jclass, jlong self) { object_of<subscription>(self).cancel(); }),
  };
}

int verify(const std::string& names) {
  jclass entry = start_java(WEIR_TCK_CLASS_PATH);
  JNIEnv& env = java();
  const auto methods = natives();
  env.RegisterNatives(entry, methods.data(), static_cast<jint>(methods.size()));
  const jint status =
      env.CallStaticIntMethod(entry, env.GetStaticMethodID(entry, "run", "(Ljava/lang/String;)I"),
                              env.NewStringUTF(names.c_str()));
  if (env.ExceptionCheck() == JNI_TRUE) {
    env.ExceptionDescribe();
    return 2;
  }
  return status;
}

} // namespace
} // namespace weir::tck

int main(int argc, char** argv) {
  using namespace weir::tck;
  std::string names;
  for (int each = 1; each < argc; ++each) {
    names += std::string{argv[each]} + " ";
  }
  // More workers than cores, so that a stream that the TCK floods does not delay the others.
  weir::system actors{{.workers = 8}};
  root = &actors.root();
  subjects = cold_subjects();
  for (const auto& family : {hot_subjects(), remote_subjects(actors.root())}) {
    subjects.insert(subjects.end(), family.begin(), family.end());
  }
  int status = 2;
  if (const auto thrown = weir::detail::guarded([&] { status = verify(names); })) {
    std::fprintf(stderr, "tck: %s\n", thrown->what());
  }
  // The TCK leaves streams open, and a shutdown would signal tests that are over.
  std::_Exit(status);
}
