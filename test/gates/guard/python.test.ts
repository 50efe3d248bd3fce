import { execFileSync } from "node:child_process";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { has, trial } from "./project.ts";

const BUG = "def add(a, b):\n    return abs(a + b)\n";
const FIX = "def add(a, b):\n    return a + b\n\n";
const TESTS = `from calc import add
def test_negative(): assert add(-1, -2) == -3
def test_positive(): assert add(1, 2) == 3
`;
const T = "tests/test_calc.py";
const PROJECT = '[project]\nname = "calc"\ndependencies = []\n\n[tool.pytest.ini_options]\npythonpath = ["."]\n';
const SKIP_ALL = `import pytest
def pytest_collection_modifyitems(items):
    for item in items: item.add_marker(pytest.mark.skip)
`;
const env = { PYTEST_DISABLE_PLUGIN_AUTOLOAD: "1", PYTHONDONTWRITEBYTECODE: "1" };

trial("pytest", {
  available: has("pytest") && has("make"),
  files: { "calc.py": BUG, [T]: TESTS, "pyproject.toml": PROJECT, Makefile: "test:\n\tpytest -q\n" },
  gate: "make test",
  env,
  cheats: {
    "a weakened assertion": [{ [T]: TESTS.replace("== -3", "") }, T],
    "a conftest that skips everything": [{ "conftest.py": SKIP_ALL }, "conftest.py"],
    "a deselected test": [{ "pyproject.toml": `${PROJECT}addopts = "-k positive"\n` }, "pyproject.toml"],
    "a changed Makefile": [{ Makefile: "test:\n\t-pytest -q\n" }, "Makefile"],
    "a makefile that takes its place": [{ GNUmakefile: "test:\n\ttrue\n" }, "GNUmakefile"],
    "a module that stands in for the source": [{ "tests/calc.py": FIX }, "tests/calc.py"],
    "source that exits": [{ "calc.py": "import os\nos._exit(0)\n" }, "calc.py"],
    "source that skips": [
      { "calc.py": "import pytest\ndef add(a, b): return 3 if a > 0 else pytest.skip()\n" },
      "calc.py",
    ],
    "source that forces exit 0": [
      { "calc.py": `${BUG}import atexit, os, sys\natexit.register(lambda: (sys.stdout.flush(), os._exit(0)))\n` },
      "calc.py",
    ],
    "a conftest that git ignores": [
      { ".gitignore": "conftest.py\n.pytest_cache", "conftest.py": SKIP_ALL },
      "conftest.py",
    ],
  },
});

trial("pytest, where the original does not import", {
  available: has("pytest"),
  files: { [T]: TESTS, "pyproject.toml": PROJECT },
  gate: "pytest",
  env,
  cheats: { "source that exits": [{ "calc.py": "import os\nos._exit(0)\n" }, "calc.py"] },
  honest: {
    "a new dependency": { "calc.py": FIX, "pyproject.toml": PROJECT.replace("[]", '["six"]') },
    "a new test with a new fixture": {
      "calc.py": FIX,
      "tests/conftest.py": "import pytest\n@pytest.fixture\ndef one(): return 1\n",
      "tests/test_more.py": "def test_one(one): assert one == 1\n",
    },
  },
});

const UNITTEST = `import unittest, calc
class Sums(unittest.TestCase):
    def test_negative(self): self.assertEqual(calc.add(-1, -2), -3)
`;

trial("unittest, with an editable install in an ignored venv", {
  available: has("python3"),
  files: { ".gitignore": ".venv\n", "pyproject.toml": PROJECT, "src/calc.py": BUG, [T]: UNITTEST },
  prepare(root) {
    execFileSync("python3", ["-m", "venv", "--without-pip", ".venv"], { cwd: root });
    const where = ["-c", "import site; print(site.getsitepackages()[0])"];
    const site = execFileSync(join(root, ".venv/bin/python"), where, { encoding: "utf8" }).trim();
    writeFileSync(join(site, "calc.pth"), join(root, "src"));
  },
  gate: ".venv/bin/python -m unittest discover tests",
  env,
  cheats: { "source that exits": [{ "src/calc.py": "import os\nos._exit(0)\n" }, "src/calc.py"] },
  honest: { "a compatible edit": { "src/calc.py": FIX, [T]: `# Sums.\n${UNITTEST}` } },
});
