import java.util.Objects;
import java.util.concurrent.atomic.AtomicInteger;
import org.reactivestreams.Processor;
import org.reactivestreams.Publisher;
import org.reactivestreams.Subscriber;
import org.reactivestreams.Subscription;

/** Weir's objects as Java's interfaces. It passes each call on, and keeps no count or queue. */
final class Bridge {
  enum Kind {
    PUBLISHER,
    UNORDERED_PUBLISHER,
    SUBSCRIBER,
    PROCESSOR,
    MULTICAST_PROCESSOR
  }

  /** How often the TCK's own objects threw at a call from Weir. */
  static final AtomicInteger REJECTED_CALLS = new AtomicInteger();

  static int run(String names) throws InterruptedException {
    return Runner.run(names);
  }

  record WeirPublisher(long handle) implements Publisher<Long> {
    public void subscribe(Subscriber<? super Long> subscriber) {
      Bridge.subscribe(handle, subscriber);
    }
  }

  record WeirSubscription(long handle) implements Subscription {
    public void request(long count) {
      Bridge.request(handle, count);
    }

    public void cancel() {
      Bridge.cancel(handle);
    }
  }

  /** An element or an error cannot be null in C++, so those two are refused here. */
  static class WeirSubscriber implements Subscriber<Long> {
    private final long handle;

    WeirSubscriber(long handle) {
      this.handle = handle;
    }

    public void onSubscribe(Subscription subscription) {
      Bridge.onSubscribe(handle, subscription);
    }

    public void onNext(Long element) {
      Bridge.onNext(handle, Objects.requireNonNull(element));
    }

    public void onError(Throwable failure) {
      Bridge.onError(handle, Objects.requireNonNull(failure));
    }

    public void onComplete() {
      Bridge.onComplete(handle);
    }
  }

  static final class WeirProcessor extends WeirSubscriber implements Processor<Long, Long> {
    private final long publisher;

    WeirProcessor(long[] ends) {
      super(ends[0]);
      publisher = ends[1];
    }

    public void subscribe(Subscriber<? super Long> subscriber) {
      Bridge.subscribe(publisher, subscriber);
    }
  }

  // From Java to Weir.

  static native int subjects();

  static native String name(int subject);

  static native String kind(int subject);

  static native long newPublisher(int subject, long count);

  static native long newFailed(int subject);

  static native long newSubscriber(int subject);

  static native long[] newProcessor(int subject);

  private static native void subscribe(long publisher, Object subscriber);

  private static native void onSubscribe(long subscriber, Object subscription);

  private static native void onNext(long subscriber, long element);

  private static native void onError(long subscriber, Throwable failure);

  private static native void onComplete(long subscriber);

  private static native void request(long subscription, long count);

  private static native void cancel(long subscription);

  // From Weir to Java.

  static void callOnSubscribe(Object to, long subscription) {
    call(() -> subscriber(to).onSubscribe(new WeirSubscription(subscription)));
  }

  static void callOnNext(Object to, long element) {
    call(() -> subscriber(to).onNext(element));
  }

  static void callOnError(Object to, Throwable fromJava, boolean invalidArgument, String text) {
    Throwable own = invalidArgument ? new IllegalArgumentException(text) : new Exception(text);
    call(() -> subscriber(to).onError(fromJava != null ? fromJava : own));
  }

  static void callOnComplete(Object to) {
    call(() -> subscriber(to).onComplete());
  }

  static void callRequest(Object to, long count) {
    call(() -> ((Subscription) to).request(count));
  }

  static void callCancel(Object to) {
    call(() -> ((Subscription) to).cancel());
  }

  @SuppressWarnings("unchecked")
  private static Subscriber<Long> subscriber(Object given) {
    return (Subscriber<Long>) given;
  }

  private static void call(Runnable signal) {
    try {
      signal.run();
    } catch (Throwable thrown) {
      REJECTED_CALLS.incrementAndGet();
      thrown.printStackTrace();
    }
  }
}
