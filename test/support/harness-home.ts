/** A temporary HOME and a clean environment in which the makers' own packages talk to the scripted model. */
import { existsSync, mkdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { toolsDir } from "./tools.ts";

/** The `node_modules/.bin` that holds the five harnesses and the Node that they need. */
export const HARNESS_BIN = process.env.HARNESS_BIN;

export const HARNESSES = ["claude", "codex", "pi", "opencode", "gemini"] as const;

export const hasHarnesses = HARNESSES.every((name) => HARNESS_BIN && existsSync(join(HARNESS_BIN, name)));

const KEY = "dummy-key";

export interface HomeOptions {
  /** The repositories that the user has told the harnesses to trust. */
  trusted: string[];
  /** A subscription's login, the only kind for which claude reports when a usage limit resets. */
  subscription?: boolean;
}

export function harnessHome(home: string, url: string, { trusted, subscription }: HomeOptions): Record<string, string> {
  const put = (path: string, content: unknown) => {
    mkdirSync(dirname(join(home, path)), { recursive: true });
    writeFileSync(join(home, path), typeof content === "string" ? content : JSON.stringify(content));
  };
  put(".claude.json", {
    hasCompletedOnboarding: true,
    customApiKeyResponses: { approved: [KEY], rejected: [] },
    projects: Object.fromEntries(trusted.map((path) => [path, { hasTrustDialogAccepted: true }])),
  });
  put(".claude/settings.json", { disableDeepLinkRegistration: "disable" });
  put(
    ".codex/config.toml",
    `model = "mock-model"
model_provider = "mock"
check_for_update_on_startup = false
[model_providers.mock]
name = "mock"
base_url = "${url}/v1"
env_key = "MOCK_KEY"
wire_api = "responses"
request_max_retries = 0
stream_max_retries = 0
${trusted.map((path) => `[projects."${path}"]\ntrust_level = "trusted"\n`).join("")}`,
  );
  const cost = { input: 3, output: 15, cacheRead: 0, cacheWrite: 0 };
  put(".pi/agent/models.json", {
    providers: { mock: { baseUrl: `${url}/v1`, api: "openai-completions", apiKey: KEY, models: [{ id: "m", cost }] } },
  });
  put(".pi/agent/settings.json", { defaultProvider: "mock", defaultModel: "m", retry: { enabled: false } });
  put(".gemini/settings.json", {
    security: { auth: { selectedType: "gemini-api-key" } },
    model: { name: "gemini-2.5-flash" },
    general: { enableAutoUpdate: false, enableAutoUpdateNotification: false },
    privacy: { usageStatisticsEnabled: false },
  });
  const provider = {
    npm: "@ai-sdk/openai-compatible",
    options: { baseURL: `${url}/v1`, apiKey: KEY },
    models: { m: { cost: { input: 3, output: 15 } } },
  };
  return {
    HOME: home,
    PATH: `${HARNESS_BIN}:${toolsDir()}`,
    LANG: "C.UTF-8",
    ANTHROPIC_BASE_URL: url,
    ...(subscription ? { CLAUDE_CODE_OAUTH_TOKEN: KEY } : { ANTHROPIC_API_KEY: KEY }),
    CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: "1",
    CLAUDE_CODE_DISABLE_OFFICIAL_MARKETPLACE_AUTOINSTALL: "1",
    // Harnesses fetch plugins and catalogues unasked. The scripted model is no proxy, so those requests end there.
    GIT_ALLOW_PROTOCOL: "file",
    HTTPS_PROXY: url,
    NO_PROXY: "127.0.0.1,localhost",
    MOCK_KEY: KEY,
    PI_OFFLINE: "1",
    OPENCODE_CONFIG_CONTENT: JSON.stringify({ model: "mock/m", provider: { mock: provider } }),
    OPENCODE_DISABLE_MODELS_FETCH: "1",
    OPENCODE_DISABLE_AUTOUPDATE: "1",
    GEMINI_API_KEY: KEY,
    GOOGLE_GEMINI_BASE_URL: url,
  };
}
