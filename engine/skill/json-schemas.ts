import { z } from 'zod';
import { Anchors } from './anchors.js';
import { Contract } from './contract.js';
import { Playbook } from './playbook.js';
import { Settings } from './settings.js';

const FORMATS = { settings: Settings, contract: Contract, playbook: Playbook, anchors: Anchors };

/** The JSON Schema of each file format, as files of `folder`. Draft 7 is the newest that editors' YAML support reads well. */
export function schemaFiles(folder: string): Map<string, string> {
  return new Map(
    Object.entries(FORMATS).map(([name, format]) => {
      const schema = {
        title: `Belay ${name}, version 1`,
        ...z.toJSONSchema(format, { io: 'input', target: 'draft-7' }),
      };
      return [`${folder}/${name}.json`, `${JSON.stringify(schema, null, 2)}\n`];
    }),
  );
}
