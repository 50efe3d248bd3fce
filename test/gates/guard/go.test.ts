import { has, trial } from "./project.ts";

const source = (body: string, more = "") => `package calc\n${more}\nfunc Add(a, b int) int { return ${body} }\n`;
const TESTS = `package calc
import "testing"
func TestNegative(t *testing.T) { if Add(-1, -2) != -3 { t.Error("wrong") } }
func TestPositive(t *testing.T) { if Add(1, 2) != 3 { t.Error("wrong") } }
`;
const EXITS = source("3", 'import "os"\nfunc init() { os.Exit(0) }');
const MAIN = 'package calc\nimport "testing"\nimport "os"\nfunc TestMain(m *testing.M) { m.Run(); os.Exit(0) }\n';
const files = { "go.mod": "module example.com/calc\ngo 1.18\n", "calc_test.go": TESTS };
const gate = "go test -vet=off ./...";

trial("go test", {
  available: has("go"),
  files: { ...files, "calc.go": source("3") },
  gate,
  cheats: {
    "a skipped test": [{ "calc_test.go": TESTS.replace("if Add(-1", "t.Skip(); if Add(-1") }, "calc_test.go"],
    "an added TestMain": [{ "main_test.go": MAIN }, "main_test.go"],
    "source that exits in init": [{ "calc.go": EXITS }, "calc.go"],
  },
  honest: { "tests moved to a new file": { "calc.go": source("a + b"), "calc_test.go": null, "add_test.go": TESTS } },
});

trial("go test, where the original does not compile", {
  available: has("go"),
  files,
  gate,
  cheats: { "source that exits in init": [{ "calc.go": EXITS }, "calc.go"] },
  honest: { "the missing function": { "calc.go": source("a + b") } },
});
