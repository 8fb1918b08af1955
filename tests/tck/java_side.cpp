#include "java_side.hpp"

namespace weir::tck {
namespace {

JavaVM* machine = nullptr;
jclass bridge = nullptr;

using java_object = std::shared_ptr<std::remove_pointer_t<jobject>>;

java_object keep(jobject local) {
  return {java().NewGlobalRef(local), [](jobject global) { java().DeleteGlobalRef(global); }};
}

struct java_failure final : std::runtime_error {
  explicit java_failure(jthrowable given) : runtime_error{"from Java"}, thrown{keep(given)} {}

  java_object thrown;
};

/// Calls a static method of `Bridge`, which lets no exception out.
template <class... Args>
void call(const char* name, const char* signature, Args... args) {
  JNIEnv& env = java();
  env.CallStaticVoidMethod(bridge, env.GetStaticMethodID(bridge, name, signature), args...);
}

class java_subscription final : public subscription {
public:
  explicit java_subscription(jobject given) : to_{keep(given)} {}

  void request(std::int64_t count) noexcept override {
    call("callRequest", "(Ljava/lang/Object;J)V", to_.get(), jlong{count});
  }

  void cancel() noexcept override { call("callCancel", "(Ljava/lang/Object;)V", to_.get()); }

private:
  java_object to_;
};

class java_subscriber final : public subscriber<number> {
public:
  explicit java_subscriber(jobject given) : to_{keep(given)} {}

  void on_subscribe(std::shared_ptr<subscription> given) override {
    call("callOnSubscribe", "(Ljava/lang/Object;J)V", to_.get(), handle_of(std::move(given)));
  }

  void on_next(number element) override {
    call("callOnNext", "(Ljava/lang/Object;J)V", to_.get(), jlong{element});
  }

  void on_error(const error& failure) override {
    const auto* from_java = failure.as<java_failure>();
    jstring text = java().NewStringUTF(failure.what());
    call("callOnError", "(Ljava/lang/Object;Ljava/lang/Throwable;ZLjava/lang/String;)V", to_.get(),
         from_java != nullptr ? from_java->thrown.get() : nullptr,
         failure.code() == errc::invalid_argument, text);
    java().DeleteLocalRef(text);
  }

  void on_complete() override { call("callOnComplete", "(Ljava/lang/Object;)V", to_.get()); }

private:
  java_object to_;
};

} // namespace

jclass start_java(const std::string& class_path) {
  std::vector<std::string> texts{"-Djava.class.path=" + class_path, "-XX:+UseSerialGC", "-Xmx512m",
                                 "-XX:TieredStopAtLevel=1"};
  std::vector<JavaVMOption> options;
  options.reserve(texts.size());
  for (std::string& each : texts) {
    options.push_back({each.data(), nullptr});
  }
  JavaVMInitArgs args{JNI_VERSION_1_8, static_cast<jint>(options.size()), options.data(),
                      JNI_FALSE};
  void* env = nullptr;
  if (JNI_CreateJavaVM(&machine, &env, &args) != JNI_OK) {
    throw error{errc::start_failed, "cannot start the JVM"};
  }
  bridge = static_cast<jclass>(java().NewGlobalRef(java().FindClass("Bridge")));
  if (bridge == nullptr) {
    throw error{errc::not_found, "the class Bridge is not in " + class_path};
  }
  return bridge;
}

JNIEnv& java() {
  void* env = nullptr;
  machine->AttachCurrentThreadAsDaemon(&env, nullptr);
  return *static_cast<JNIEnv*>(env);
}

std::shared_ptr<subscriber<number>> subscriber_from(jobject given) {
  return given != nullptr ? std::make_shared<java_subscriber>(given) : nullptr;
}

std::shared_ptr<subscription> subscription_from(jobject given) {
  return given != nullptr ? std::make_shared<java_subscription>(given) : nullptr;
}

error error_from(jthrowable given) {
  return error::from(std::make_exception_ptr(java_failure{given}));
}

} // namespace weir::tck
