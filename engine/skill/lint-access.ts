import { type AccessSettings, accessSecrets } from './access.js';
import { ownOrigins } from './access-of.js';
import { type LintIssue, lintAddress, lintOrigins } from './lint-values.js';
import type { Site } from './site.js';
import { originsOf, type Skill } from './skill.js';
import type { Path } from './yaml-source.js';

interface Entry {
  path: Path;
  origins?: string[];
  secrets: string[];
}

function entriesOf({ httpCredentials = [], clientCertificates = [] }: AccessSettings, root: Path): Entry[] {
  return [
    ...httpCredentials.map((entry, index) => ({
      path: [...root, 'httpCredentials', index],
      origins: entry.origins,
      secrets: accessSecrets({ httpCredentials: [entry] }),
    })),
    ...clientCertificates.map((entry, index) => ({
      path: [...root, 'clientCertificates', index],
      origins: entry.origins,
      secrets: accessSecrets({ clientCertificates: [entry] }),
    })),
  ];
}

function lintAccess(settings: AccessSettings, home: string[], root: Path): LintIssue[] {
  const places = entriesOf(settings, root).flatMap(({ path, origins }): LintIssue[] => {
    const to = origins ?? home;
    if (to.length === 0 || to.some((origin) => origin.includes('*')))
      return [{ path, message: 'Say where this is sent: give it origins, each in full and with no *.' }];
    if (path.at(-2) === 'clientCertificates' && !to.some((origin) => origin.startsWith('https:')))
      return [{ path, message: 'A client certificate needs an origin that starts with https://.' }];
    return lintOrigins(origins ?? [], [...path, 'origins']);
  });
  const files = (settings.clientCertificates ?? []).flatMap(({ certPath, keyPath, pfxPath }, index) =>
    (pfxPath ? !certPath && !keyPath : certPath && keyPath)
      ? []
      : [{ path: [...root, 'clientCertificates', index], message: 'Give certPath and keyPath, or else pfxPath.' }],
  );
  return [...places, ...files];
}

export function lintSiteAccess(site: Site, root: Path): LintIssue[] {
  return lintAccess(site, ownOrigins(site), root);
}

export function lintContractAccess(skill: Skill): LintIssue[] {
  const { contract, site } = skill;
  const home = contract.origins.slice(0, 1);
  const reach = entriesOf(contract, []).flatMap(({ path, origins = home, secrets }) => [
    ...origins.flatMap((origin) => lintAddress(origin, originsOf(skill), [...path, 'origins'])),
    ...secrets.flatMap((name): LintIssue[] => {
      const isSites = site && (site.login?.secrets[name] || accessSecrets(site).includes(name));
      if (isSites && origins.some((origin) => !ownOrigins(site).includes(origin)))
        return [{ path, message: `The secret ${name} is the site's. Only belay.yaml may say where it is sent.` }];
      const allowed = contract.secrets[name]?.origins;
      const beyond = allowed && origins.find((origin) => lintAddress(origin, allowed, path).length > 0);
      return beyond ? [{ path, message: `The secret ${name} may not be used on ${beyond}.` }] : [];
    }),
  ]);
  return [...lintAccess(contract, home, []), ...reach];
}
