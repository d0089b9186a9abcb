// Ids and task queues. All begin with the project's name, so that two repositories can share a namespace.

export interface Names {
  queues: { control: string; browser: string };
  run(skill: string, key: string): string;
  sample(skill: string): string;
  learn(skill: string, key: string): string;
  heal(skill: string): string;
  site(site: string): string;
  sync: string;
}

export function namesOf(project: string): Names {
  return {
    queues: { control: `${project}/control`, browser: `${project}/browser` },
    run: (skill, key) => `${project}/run/${skill}/${key}`,
    sample: (skill) => `${project}/sample/${skill}`,
    learn: (skill, key) => `${project}/learn/${skill}/${key}`,
    heal: (skill) => `${project}/heal/${skill}`,
    site: (site) => `${project}/site/${site}`,
    sync: `${project}/sync`,
  };
}
