import io.reactivex.rxjava3.core.Flowable;
import java.util.Map;
import java.util.function.LongUnaryOperator;
import java.util.stream.LongStream;

/** The workloads that each measure one family of RxJava's operators. */
final class RxJavaOperators {
  private static final long SHORT = 10;
  private static final int GROUPS = 16;
  private static final int IN_FLIGHT = 16;

  static long flatmap(long size) {
    return RxJavaPeer.sum(
        Flowable.rangeLong(0, size / SHORT).flatMap(i -> Flowable.rangeLong(i * SHORT, SHORT)));
  }

  static long merge(long size) {
    long half = size / 2;
    return RxJavaPeer.sum(
        Flowable.merge(Flowable.rangeLong(0, half), Flowable.rangeLong(half, size - half)));
  }

  static long zip(long size) {
    return RxJavaPeer.sum(
        Flowable.zip(Flowable.rangeLong(0, size), Flowable.rangeLong(size, size), Long::sum));
  }

  static long groupBy(long size) {
    return RxJavaPeer.sum(
        Flowable.rangeLong(0, size)
            .groupBy(x -> (int) (x % GROUPS))
            .flatMapSingle(
                group -> group.collect(() -> new long[1], (total, x) -> total[0] += x))
            .map(total -> total[0]));
  }

  /** concatMapEager is RxJava's way to have several calls in flight and keep their order. */
  static long mapAsync(long size) {
    return RxJavaPeer.sum(
        Flowable.rangeLong(0, size)
            .concatMapEager(x -> Flowable.fromCallable(() -> Harness.mix(x)), IN_FLIGHT, 1));
  }

  static long shortStream(long streams) {
    long sum = 0;
    for (long i = 0; i < streams; i++) {
      sum +=
          RxJavaPeer.sum(
              Flowable.rangeLong(i * SHORT, SHORT).map(Harness::mix).filter(Harness::keep));
    }
    return sum;
  }

  static long fusedStrings(long size) {
    return RxJavaPeer.sum(
        Flowable.rangeLong(0, size)
            .map(RxJavaOperators::label)
            .filter(RxJavaOperators::keepLabel)
            .map(label -> (long) label.length()));
  }

  private static String label(long x) {
    return "station-" + x;
  }

  private static boolean keepLabel(String label) {
    return label.charAt(label.length() - 1) != '0';
  }

  private static long sumBelow(long n) {
    return n * (n - 1) / 2;
  }

  private static long sumLabelLengths(long n) {
    return LongStream.range(0, n).filter(x -> x % 10 != 0).map(x -> label(x).length()).sum();
  }

  private static Map.Entry<String, Harness.Workload> entry(
      String name, LongUnaryOperator run, LongUnaryOperator expected) {
    return Map.entry(name, new Harness.Workload(run, expected));
  }

  static final Map<String, Harness.Workload> WORKLOADS =
      Map.ofEntries(
          entry("flatmap", RxJavaOperators::flatmap, RxJavaOperators::sumBelow),
          entry("merge", RxJavaOperators::merge, RxJavaOperators::sumBelow),
          entry("zip", RxJavaOperators::zip, n -> sumBelow(2 * n)),
          entry("group-by", RxJavaOperators::groupBy, RxJavaOperators::sumBelow),
          entry("map-async", RxJavaOperators::mapAsync, Harness::sumMixed),
          entry(
              "short-stream",
              RxJavaOperators::shortStream,
              n -> Harness.sumMixedAndKept(n * SHORT)),
          // A Flowable's type is always erased.
          entry("fused-erased", RxJavaPeer::fused, Harness::sumMixedAndKept),
          entry("fused-strings", RxJavaOperators::fusedStrings, RxJavaOperators::sumLabelLengths));
}
