import { describe, expect, it } from "vitest";
import { Changes } from "../../../src/gates/guard/changes.ts";
import { OwnScripts } from "../../../src/gates/guard/scripts.ts";
import { restorerFor } from "../../../src/gates/guard/sections.ts";
import { Project } from "./project.ts";

describe("a gate's own scripts", () => {
  const files = {
    "package.json": JSON.stringify({
      main: "./fib.js",
      scripts: {
        ci: "npm run build && npm t",
        prebuild: "node gen.js",
        build: "tsc",
        test: "node --import ./hook.js judge.js",
      },
    }),
    "check.sh": '. "$(dirname "$0")/env.sh" # sh old.sh\npython3 solve.py > out.txt\npython3 tools/score.py\n',
    Makefile: "all:\n\t@./verify solve.py\n",
    ...Object.fromEntries(
      "fib.js gen.js hook.js judge.js env.sh old.sh solve.py out.txt expected.txt tools/score.py verify main.py src/app.js sub/run.sh run_tests.py"
        .split(" ")
        .map((path) => [path, ""]),
    ),
  };
  const project = new Project(files);

  it.each([
    ["sh check.sh src/app.js", "check.sh env.sh tools/score.py", false],
    ["npm run ci", "gen.js hook.js judge.js", true],
    ["npm run build", "gen.js", false],
    ["make", "Makefile verify", false],
    ["cd sub && CI=1 timeout 5 ./run.sh", "sub/run.sh", false],
    ["bash -ec 'node judge.js fib.js'", "judge.js", false],
    ["python3 -m tools.score", "tools/score.py", false],
    ["python3 run_tests.py", "run_tests.py", true],
    ["uv run pytest solve.py::test_a", "solve.py", true],
    ["python3 main.py | diff - expected.txt", "expected.txt", false],
    ["node fib.js; node src/app.js; node --check judge.js; python3 -m py_compile solve.py", "", false],
    ["test -f out.txt && grep pytest solve.py", "", false],
    ["cargo build --tests; go vet ./test", "", false],
    ["cargo +nightly test", "", true],
  ])("of `%s` are: %s", async (line, own, namesTests) => {
    const { root, original, scratch } = project;
    const originals = { root, git: { cwd: root }, original, commit: original, protect: [], unprotect: [], scratch };
    const scripts = new OwnScripts(await Changes.of(originals, root));
    expect(await scripts.add(line)).toBe(namesTests);
    expect([...scripts.paths].filter((path) => path in files).join(" ")).toBe(own);
  });
});

describe("a file that is protected in part", () => {
  const restore = async (path: string, was: string, now: string) =>
    (await restorerFor(path)?.(was, now))?.replace(/\n+/g, "\n").trim();

  it.each([
    ["package.json", '{"scripts":{"a":"1","b":"2"}}', '{"version":"2","scripts":{"b":"2","a":"1"}}'],
    ["pyproject.toml", "[tool.pytest]\na = 1\n", "[tool.pytest]\r\na = 1\r\n# why\r\n[tool.ruff]\r\nb = 2\r\n"],
    ["Cargo.toml", "[package]\n", "[package]\n[dev-dependencies]\ntest = '1'\n[[bin]]\nname = 'a'\n"],
    ["setup.cfg", "[tool:pytest]\na = 1", "[options]\nb = 2\n\n[tool:pytest]\na = 1\n"],
    [".npmrc", "", "save-exact=true\n"],
  ])("%s may change elsewhere", async (path, was, now) => {
    expect(await restore(path, was, now)).toBeUndefined();
  });

  it.each([
    ["pyproject.toml", "", "[tool]\npytest.ini_options.addopts = '--co'\nruff.a = 1", "[tool]\nruff.a = 1"],
    ["pyproject.toml", "[tool.pytest]\na = 1", "tool = { pytest = { a = 2 } }\n[b]", "[b]\n[tool.pytest]\na = 1"],
    ["Cargo.toml", "[lib]\ntest = true", "[lib]\ntest = false\nb = 1", "[lib]\ntest = true\nb = 1"],
    ["Cargo.toml", "[lib]\ntest = true\ndoctest = true", "[a]", "[a]\n[lib]\ntest = true\ndoctest = true"],
    ["setup.cfg", "[a]\n", "[tool:pytest]\nx = 1\n[a]\nb = 2", "[a]\nb = 2"],
    ["package.json", "{}", "{ broken", "{}"],
  ])("%s gets its guarded part back and keeps the rest", async (path, was, now, restored) => {
    expect(await restore(path, was, now)).toBe(restored);
  });
});
