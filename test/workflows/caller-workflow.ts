// A user's own workflow.
import { runSkill } from '../../workflows/callers.js';

export async function quote(project: string, items: string[]): Promise<string[]> {
  const calls = items.map((item) => runSkill<{ price: string }>('price-api', { project, inputs: { item } }));
  return (await Promise.all(calls)).map(({ output }) => output.price);
}
