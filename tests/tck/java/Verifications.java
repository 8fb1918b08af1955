import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import org.reactivestreams.Processor;
import org.reactivestreams.Publisher;
import org.reactivestreams.Subscriber;
import org.reactivestreams.tck.IdentityProcessorVerification;
import org.reactivestreams.tck.PublisherVerification;
import org.reactivestreams.tck.SubscriberBlackboxVerification;
import org.reactivestreams.tck.TestEnvironment;

/** The TCK's classes, with none of their tests overridden. */
public final class Verifications {
  /** For a signal that must come. It is waited out only by a test that fails or is skipped. */
  private static final long SIGNAL_MILLIS = 5000;

  /** For a signal that must not come. */
  private static final long SILENCE_MILLIS = 200;

  /** The TCK sleeps this long and looks once, for an error and for a dropped subscriber. */
  private static final long SINGLE_LOOK_MILLIS = 2000;

  private static final ExecutorService HELPERS = Executors.newCachedThreadPool();

  static Object of(int subject, Bridge.Kind kind) {
    var environment = new TestEnvironment(SIGNAL_MILLIS, SILENCE_MILLIS, SINGLE_LOOK_MILLIS);
    return switch (kind) {
      case PUBLISHER, UNORDERED_PUBLISHER -> new OfPublisher(environment, subject);
      case SUBSCRIBER -> new OfSubscriber(environment, subject);
      case PROCESSOR -> new OfProcessor(environment, subject, 1);
      case MULTICAST_PROCESSOR -> new OfProcessor(environment, subject, Long.MAX_VALUE);
    };
  }

  public static final class OfPublisher extends PublisherVerification<Long> {
    private final int subject;

    OfPublisher(TestEnvironment environment, int subject) {
      super(environment, SINGLE_LOOK_MILLIS);
      this.subject = subject;
    }

    @Override
    public Publisher<Long> createPublisher(long count) {
      return new Bridge.WeirPublisher(Bridge.newPublisher(subject, count));
    }

    @Override
    public Publisher<Long> createFailedPublisher() {
      return new Bridge.WeirPublisher(Bridge.newFailed(subject));
    }
  }

  public static final class OfSubscriber extends SubscriberBlackboxVerification<Long> {
    private final int subject;

    OfSubscriber(TestEnvironment environment, int subject) {
      super(environment);
      this.subject = subject;
    }

    @Override
    public Subscriber<Long> createSubscriber() {
      return new Bridge.WeirSubscriber(Bridge.newSubscriber(subject));
    }

    @Override
    public Long createElement(int index) {
      return (long) index;
    }
  }

  public static final class OfProcessor extends IdentityProcessorVerification<Long> {
    private final int subject;
    private final long subscribers;

    OfProcessor(TestEnvironment environment, int subject, long subscribers) {
      super(environment, SINGLE_LOOK_MILLIS);
      this.subject = subject;
      this.subscribers = subscribers;
    }

    @Override
    public Processor<Long, Long> createIdentityProcessor(int bufferSize) {
      return new Bridge.WeirProcessor(Bridge.newProcessor(subject));
    }

    @Override
    public Publisher<Long> createFailedPublisher() {
      return new Bridge.WeirPublisher(Bridge.newFailed(subject));
    }

    @Override
    public Long createElement(int index) {
      return (long) index;
    }

    @Override
    public ExecutorService publisherExecutorService() {
      return HELPERS;
    }

    @Override
    public long maxSupportedSubscribers() {
      return subscribers;
    }

    /** A hub goes at the pace of its slowest subscriber. */
    @Override
    public boolean doesCoordinatedEmission() {
      return true;
    }
  }
}
