// Kills a process at a chosen moment of a workflow. The seed picks the victims, and how far into the work each dies.
import type { Client } from '@temporalio/client';
import fc from 'fast-check';
import type { Cluster, Victim } from './cluster.js';

export const PHASES = ['running', 'learning', 'healing', 'publishing'] as const;
export type Phase = (typeof PHASES)[number];

const VICTIMS: Victim[] = ['worker', 'browser', 'worker', 'server'];
/** How many of a phase's moments may be let pass first. Each job has at least this many and one more. */
const MOMENTS: Record<Phase, number> = { running: 1, learning: 3, healing: 3, publishing: 3 };

interface Plan {
  victim: Victim;
  spare: number;
}

export class Saboteur {
  readonly kills: { phase: Phase; victim: Victim }[] = [];
  private readonly plans = new Map<Phase, Plan[]>();
  private readonly aims = new Map<Phase, string>();

  constructor(
    private readonly cluster: Cluster,
    private readonly client: Client,
    seed: number,
    perPhase: number,
  ) {
    for (const [at, phase] of PHASES.entries()) {
      const choice = fc.noBias(fc.tuple(fc.nat(MOMENTS[phase]), fc.nat(VICTIMS.length - 1)));
      const drawn = fc.sample(choice, { seed: seed + at, numRuns: perPhase });
      const first = drawn[0]?.[1] ?? 0;
      // Victims take turns from a seeded start, so that every kind dies in every phase.
      const plans = drawn.map(([spare], turn) => ({
        spare,
        victim: VICTIMS[(first + turn) % VICTIMS.length] as Victim,
      }));
      this.plans.set(phase, plans);
    }
  }

  hasPlans(phase: Phase): boolean {
    return Boolean(this.plans.get(phase)?.length);
  }

  /** This workflow may suffer one kill in this phase. */
  aim(phase: Phase, workflowId: string): void {
    this.aims.set(phase, workflowId);
  }

  /** Called by a stand-in that holds one of the workflow's requests, so the work is truly under way. */
  async moment(phase: Phase): Promise<void> {
    const workflowId = this.aims.get(phase);
    const plan = this.plans.get(phase)?.[0];
    if (!workflowId || !plan || plan.spare-- > 0) return;
    this.aims.delete(phase);
    while (!this.cluster.isWhole()) await new Promise((resolve) => setTimeout(resolve, 100));

    const seen = await this.client.workflow
      .getHandle(workflowId)
      .describe()
      .catch(() => undefined);
    const holder = seen?.raw.pendingActivities?.[0]?.lastWorkerIdentity ?? undefined;
    if (!seen || !this.cluster.kill(plan.victim, holder)) return this.aim(phase, workflowId);
    this.plans.get(phase)?.shift();
    this.kills.push({ phase, victim: plan.victim });
  }
}
