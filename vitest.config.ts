import { defineConfig } from 'vitest/config';
import { BaseSequencer, type TestSpecification } from 'vitest/node';

/** Vitest starts the largest files first. These are small and slow, and would run alone at the end. */
const SLOW = /(install|transcripts|demo|commands|site)\.test\.ts$/;

class SlowFirst extends BaseSequencer {
  override async sort(files: TestSpecification[]): Promise<TestSpecification[]> {
    const slowness = ({ moduleId }: TestSpecification): number => Number(SLOW.test(moduleId));
    return (await super.sort(files)).sort((a, b) => slowness(b) - slowness(a));
  }
}

// Most tests drive a real browser and a real server, so the limits are generous and the workers few.
export default defineConfig({
  test: {
    include: ['test/**/*.test.ts'],
    testTimeout: 240_000,
    hookTimeout: 180_000,
    maxWorkers: 3,
    sequence: { sequencer: SlowFirst },
  },
});
