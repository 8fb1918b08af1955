import io.reactivex.rxjava3.core.Flowable;
import io.reactivex.rxjava3.schedulers.Schedulers;
import java.nio.file.Path;
import java.util.HashMap;

/** RxJava's Flowable, the type that has backpressure. */
final class RxJavaPeer {
  /** The default of 128 would have the two threads wake each other most of the time. */
  private static final int HOP_BUFFER = 8192;

  /** Unlike reduce, this boxes no running total. */
  static long sum(Flowable<Long> numbers) {
    return numbers.collect(() -> new long[1], (total, x) -> total[0] += x).blockingGet()[0];
  }

  static long fused(long size) {
    return sum(Flowable.rangeLong(0, size).map(Harness::mix).filter(Harness::keep));
  }

  static long async(long size) {
    // Without subscribeOn, the consumer's requests would pull the producer onto its own thread.
    return sum(
        Flowable.rangeLong(0, size)
            .map(Harness::mix)
            .subscribeOn(Schedulers.single())
            .observeOn(Schedulers.computation(), false, HOP_BUFFER));
  }

  /** Debian's rxjava.jar links to a file named for its version. */
  private static String version() throws Exception {
    var jar = Flowable.class.getProtectionDomain().getCodeSource().getLocation().toURI();
    return Path.of(jar).toRealPath().getFileName().toString();
  }

  public static void main(String[] args) throws Exception {
    var workloads = new HashMap<>(RxJavaOperators.WORKLOADS);
    workloads.put("fused", new Harness.Workload(RxJavaPeer::fused, Harness::sumMixedAndKept));
    workloads.put("async", new Harness.Workload(RxJavaPeer::async, Harness::sumMixed));
    Harness.run(args, version(), workloads);
  }
}
