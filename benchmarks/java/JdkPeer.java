import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.ForkJoinPool;
import java.util.concurrent.SubmissionPublisher;

/** The JDK's own Reactive Streams publisher. */
final class JdkPeer {
  /** The same as RxJava's hop. */
  private static final int HOP_BUFFER = 8192;

  /** On two cores the default executor starts a thread for every task. */
  private static final ExecutorService CONSUMER = new ForkJoinPool(1);

  static long async(long size) {
    long[] total = new long[1];
    CompletableFuture<Void> done;
    try (var publisher = new SubmissionPublisher<Long>(CONSUMER, HOP_BUFFER)) {
      done = publisher.consume(x -> total[0] += x);
      for (long x = 0; x < size; x++) {
        publisher.submit(Harness.mix(x));
      }
    }
    done.join();
    return total[0];
  }

  public static void main(String[] args) {
    Harness.run(
        args,
        "SubmissionPublisher",
        Map.of("async", new Harness.Workload(JdkPeer::async, Harness::sumMixed)));
  }
}
