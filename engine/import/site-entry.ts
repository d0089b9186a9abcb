// Writes a login that an import has lifted into belay.yaml, beside whatever people have put there.

import { parseSettings } from '../skill/catalog.js';
import type { Files } from '../skill/files.js';
import { SETTINGS_FILE } from '../skill/files.js';
import type { Skill } from '../skill/skill.js';
import { siteFiles } from '../skill/write.js';
import { editYaml } from '../skill/yaml-edit.js';

export function newLoginFiles(name: string, site: NonNullable<Skill['site']>, previous: Files): Map<string, string> {
  const old = parseSettings(previous).sites[name];
  const steps = site.login?.steps.map(({ id, intent, action, expect, ...rest }) => ({
    id,
    intent,
    action,
    ...rest,
    expect,
  }));
  const entry = JSON.parse(JSON.stringify({ origins: site.origins, login: { ...site.login, steps } }));
  const content = previous.get(SETTINGS_FILE) ?? 'version: 1\n';
  const settings = editYaml(SETTINGS_FILE, content, ['sites', name], old && { origins: old.origins }, entry);
  return new Map([...siteFiles(name, site, new Map(previous).set(SETTINGS_FILE, settings)), [SETTINGS_FILE, settings]]);
}
