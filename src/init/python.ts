/** Python is always tested in a `.venv` of the tree's own: any other would import the user's checkout, not the work. */
import { readdirSync } from "node:fs";
import { tomlValue } from "../manifest/toml.ts";
import { at, listAt, tableAt } from "../system/json.ts";
import { which } from "../system/which.ts";
import type { Project, Stack } from "./project.ts";

const IS_WINDOWS = process.platform === "win32";
const PYTHON = IS_WINDOWS ? ".venv/Scripts/python.exe" : ".venv/bin/python";
const FOR_TESTS = /^(dev|develop|tests?|testing)$/;
const REQUIREMENTS = [
  ...["", "-dev", "_dev", "-test", "_test", "-tests"].map((end) => `requirements${end}.txt`),
  ...["dev-", "dev.", "test-", "test_", "tests/"].map((start) => `${start}requirements.txt`),
  ...["dev", "test", "tests"].map((name) => `requirements/${name}.txt`),
];

export function python(project: Project): Stack | undefined {
  const names = readdirSync(project.cwd);
  const folders = ["tests", "test"].filter((name) => project.has(`${name}/.`) && !project.read(name));
  const inFolders = folders.flatMap((name) =>
    readdirSync(`${project.cwd}/${name}`, { encoding: "utf8", recursive: true }),
  );
  const isTest = (name: string) => /(^|[\\/])(test_.*|.*_test)\.py$/.test(name);
  // pytest does not collect these by itself.
  const lone = names.filter((name) => /^tests?\.py$/.test(name));
  const hasTests = [...names, ...inFolders].some(isTest);
  const isDeclared = project.has("pyproject.toml", "setup.py", "setup.cfg", "manage.py", "requirements.txt");
  if (!isDeclared && !hasTests && lone.length === 0) return undefined;

  const toml = tomlValue(project.read("pyproject.toml"));
  const isDjango = project.has("manage.py") && !project.has("pytest.ini", "conftest.py") && !at(toml, "tool", "pytest");
  const runner = isDjango ? ["manage.py", "test"] : ["-m", "pytest", ...(hasTests ? [] : lone)];
  const usesPytest = project.read("pyproject.toml").includes("pytest") || project.has("pytest.ini", "conftest.py");
  return {
    test: hasTests || lone.length > 0 || usesPytest || isDjango ? [PYTHON, ...runner] : undefined,
    setup: install(project, toml, isDjango ? [] : ["pytest"]),
    replaces: ["uv.lock", "poetry.lock"],
  };
}

function install(project: Project, toml: unknown, needed: string[]): string[][] {
  const forTests = (...path: string[]) => Object.keys(tableAt(toml, ...path)).filter((name) => FOR_TESTS.test(name));
  const extras = forTests("project", "optional-dependencies");
  const groups = forTests("dependency-groups");
  const each = (flag: string, names: string[]) => names.flatMap((name) => [flag, name]);
  const has = (program: string) => which(program, project.env, project.cwd) !== undefined;
  const lacking = (lock: string) => needed.filter((name) => !lock.includes(`name = "${name}"`));
  const pip = (installer: string[], packages: string[]) => (packages.length > 0 ? [[...installer, ...packages]] : []);
  const ownPip = [PYTHON, "-m", "pip", "install", "--quiet"];
  const venv = [has("python3") && !IS_WINDOWS ? "python3" : "python", "-m", "venv", ".venv"];

  if (project.has("uv.lock") && has("uv")) {
    return [
      ["uv", "sync", "--frozen", ...each("--extra", extras), ...each("--group", groups)],
      ...pip(["uv", "pip", "install", "--python", ".venv"], lacking(project.read("uv.lock"))),
    ];
  }
  if ((project.has("poetry.lock") || at(toml, "tool", "poetry")) && has("poetry")) {
    // Poetry installs into whichever environment is active, before it looks for the project's.
    const inTree = IS_WINDOWS
      ? []
      : ["env", "-u", "VIRTUAL_ENV", "-u", "CONDA_PREFIX", "POETRY_VIRTUALENVS_IN_PROJECT=true"];
    return [
      ...(IS_WINDOWS ? [venv] : []),
      [...inTree, "poetry", "install", ...each("--extras", extras)],
      ...pip(ownPip, lacking(project.read("poetry.lock"))),
    ];
  }
  const isPackage = project.has("setup.py") || at(toml, "build-system") || (at(toml, "project") && project.has("src"));
  const listed = [
    ...(isPackage ? [] : listAt(toml, "project", "dependencies")),
    ...(isPackage ? [] : extras.flatMap((name) => listAt(toml, "project", "optional-dependencies", name))),
    ...groups.flatMap((name) => listAt(toml, "dependency-groups", name)),
  ].filter((it) => typeof it === "string");
  const files = REQUIREMENTS.filter((name) => project.has(name));
  const itself = isPackage ? ["-e", extras.length > 0 ? `.[${extras.join(",")}]` : "."] : [];
  return [venv, ...pip(ownPip, [...new Set([...itself, ...listed])].concat(each("-r", files), needed))];
}
