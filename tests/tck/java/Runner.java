import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import org.testng.IObjectFactory2;
import org.testng.ITestNGListener;
import org.testng.ITestResult;
import org.testng.TestListenerAdapter;
import org.testng.TestNG;

/** Runs TestNG on each subject, many at a time because the TCK mostly sleeps. */
final class Runner {
  private static final int AT_ONCE = 20;

  /** Only there to end a hang. */
  private static final long LIMIT_MINUTES = 15;

  private static final Set<String> NEED_TWO_SUBSCRIBERS =
      Set.of(
          "required_spec104_mustCallOnErrorOnAllItsSubscribersIfItEncountersANonRecoverableError",
          "required_mustRequestFromUpstreamForElementsThatHaveBeenRequestedLongAgo");

  record Tally(int passed, int failed, int skipped) {
    Tally plus(Tally other) {
      return new Tally(passed + other.passed, failed + other.failed, skipped + other.skipped);
    }

    @Override
    public String toString() {
      return passed + " passed, " + failed + " failed, " + skipped + " skipped";
    }
  }

  /** Verifies the subjects in {@code names}, or all, and gives the exit status. */
  static int run(String names) throws InterruptedException {
    var wanted = names.isBlank() ? List.<String>of() : List.of(names.split(" "));
    var known = new ArrayList<String>();
    var jobs = new ArrayList<Callable<Tally>>();
    for (int each = 0; each < Bridge.subjects(); each++) {
      int subject = each;
      known.add(Bridge.name(subject));
      if (wanted.isEmpty() || wanted.contains(Bridge.name(subject))) {
        jobs.add(() -> verify(subject));
      }
    }
    if (!known.containsAll(wanted)) {
      System.err.println("tck: choose among " + String.join(" ", known));
      return 2;
    }
    keepCollecting();
    var total = new Tally(0, 0, 0);
    var pool = Executors.newFixedThreadPool(AT_ONCE);
    for (var job : pool.invokeAll(jobs, LIMIT_MINUTES, TimeUnit.MINUTES)) {
      try {
        total = total.plus(job.get());
      } catch (ExecutionException | RuntimeException thrown) {
        thrown.printStackTrace();
        total = total.plus(new Tally(0, 1, 0));
      }
    }
    total = total.plus(new Tally(0, Bridge.REJECTED_CALLS.get(), 0));
    System.out.println(total);
    return total.failed() == 0 && total.passed() > 0 ? 0 : 1;
  }

  private static Tally verify(int subject) {
    var kind = Bridge.Kind.valueOf(Bridge.kind(subject));
    var results = runTestNg(Verifications.of(subject, kind));
    var failures = new ArrayList<>(results.getFailedTests());
    failures.addAll(results.getConfigurationFailures());
    int skipped = 0;
    for (ITestResult each : results.getSkippedTests()) {
      if (maySkip(each.getName(), kind)) {
        skipped++;
      } else {
        failures.add(each);
      }
    }
    var tally = new Tally(results.getPassedTests().size(), failures.size(), skipped);
    var report = new StringBuilder();
    report.append(
        String.format("%-24s %-20s %s", Bridge.name(subject), kind.name().toLowerCase(), tally));
    for (ITestResult each : failures) {
      report.append("\n  FAILED ").append(each.getName()).append(": ").append(each.getThrowable());
    }
    System.out.println(report);
    return tally;
  }

  /**
   * The TCK reports a broken optional rule as a skip, so any skip but these is a failure.
   * docs/reactive-streams.md gives the reasons.
   */
  private static boolean maySkip(String test, Bridge.Kind kind) {
    return test.startsWith("untested_")
        || switch (kind) {
          case PUBLISHER, SUBSCRIBER -> false;
          case UNORDERED_PUBLISHER -> test.startsWith("optional_spec111_multicast_");
          case MULTICAST_PROCESSOR -> test.startsWith("optional_spec111_");
          case PROCESSOR ->
              test.startsWith("optional_spec111_") || NEED_TWO_SUBSCRIBERS.contains(test);
        };
  }

  /**
   * The test of rule 3.13 sleeps, collects, and gives the JVM a fixed 100 ms to report the dropped
   * subscriber, which a busy machine misses. Collecting during its sleep has the report ready.
   */
  private static void keepCollecting() {
    Executors.newSingleThreadScheduledExecutor()
        .scheduleWithFixedDelay(System::gc, 0, 700, TimeUnit.MILLISECONDS);
  }

  private static TestListenerAdapter runTestNg(Object verification) {
    var results = new TestListenerAdapter();
    var testNg = new TestNG(false);
    testNg.setVerbose(0);
    testNg.setTestClasses(new Class<?>[] {verification.getClass()});
    testNg.setObjectFactory((IObjectFactory2) type -> verification);
    testNg.addListener((ITestNGListener) results);
    testNg.run();
    return results;
  }
}
