import java.util.Map;
import java.util.function.LongUnaryOperator;
import java.util.stream.LongStream;

/** The Java side of support/harness.hpp. */
final class Harness {
  /** Does {@code size} operations and returns a sum, which must equal {@code expected}'s. */
  record Workload(LongUnaryOperator run, LongUnaryOperator expected) {}

  /** Enough for the optimising compiler to have finished with every method on the path. */
  private static final int WARM_UPS = 10;

  static void run(String[] args, String library, Map<String, Workload> workloads) {
    if (args.length == 1 && args[0].equals("--version")) {
      System.out.println(library + " on Java " + System.getProperty("java.version"));
      return;
    }
    if (args.length != 2 || !workloads.containsKey(args[0])) {
      throw new IllegalArgumentException("expected one of " + workloads.keySet() + ", and a size");
    }
    Workload workload = workloads.get(args[0]);
    long size = Long.parseLong(args[1]);
    for (int i = 0; i < WARM_UPS; i++) {
      workload.run.applyAsLong(size / WARM_UPS);
    }

    long start = System.nanoTime();
    long sum = workload.run.applyAsLong(size);
    long nanoseconds = System.nanoTime() - start;

    long expected = workload.expected.applyAsLong(size);
    if (sum != expected) {
      throw new AssertionError("the sum is " + sum + ", but should be " + expected);
    }
    System.out.println(Math.round(size * 1e9 / nanoseconds));
  }

  static long mix(long x) {
    return (x * 2654435761L) ^ 0x55;
  }

  static boolean keep(long x) {
    return (x & 3) != 0;
  }

  static long sumMixed(long n) {
    return LongStream.range(0, n).map(Harness::mix).sum();
  }

  static long sumMixedAndKept(long n) {
    return LongStream.range(0, n).map(Harness::mix).filter(Harness::keep).sum();
  }
}
