import { addReports, noTests, type Reader, type Report } from "./report.ts";

/** Python's unittest: "Ran 3 tests in 0.1s", then "OK" or "FAILED (failures=1, skipped=1)". */
export function unittestReader(): Reader {
  let report: Report | undefined;
  let ran: number | undefined;
  return {
    line(line) {
      const total = /^Ran (\d+) tests? in [\d.]+s$/.exec(line);
      if (total) ran = Number(total[1]);
      if (ran === undefined || !/^(?:OK|FAILED|NO TESTS RAN)(?: \(.*\))?$/.test(line)) return;
      const count = (name: string) => Number(new RegExp(`(?:\\(|, )${name}=(\\d+)`).exec(line)?.[1] ?? 0);
      const skipped = Math.min(ran, count("skipped") + count("expected failures"));
      // Each failing subtest is a failure, but not a test.
      const failed = Math.min(ran - skipped, count("failures") + count("errors") + count("unexpected successes"));
      report = addReports(report ?? noTests(), { passed: ran - failed - skipped, failed, skipped });
      ran = undefined;
    },
    end: () => report,
  };
}
