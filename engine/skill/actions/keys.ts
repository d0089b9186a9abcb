// Keys that several actions have. Actions that share one of these objects share one entry of the JSON Schema.
import { z } from 'zod';
import { Point } from '../step-fields.js';
import { Target } from '../target.js';

export const NO_KEYS = {};
export const TARGET = { target: Target };
export const TARGET_AND_POINT = {
  target: Target,
  at: Point.optional().describe("Pixels from the target's top left corner."),
};
export const TARGET_AND_VALUE = { target: Target, value: z.string() };
