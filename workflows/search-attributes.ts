import { defineSearchAttributeKey } from '@temporalio/common';
import { upsertSearchAttributes } from '@temporalio/workflow';
import { type Durations, SEARCH_ATTRIBUTES } from './messages.js';

type Facts = Partial<Record<keyof typeof SEARCH_ATTRIBUTES, string>>;

/** Does nothing on a server without the attributes, where setting one would stop the workflow. */
export function tagWorkflow({ searchable }: Durations, facts: Facts): void {
  const pairs = Object.entries(SEARCH_ATTRIBUTES).flatMap(([fact, name]) => {
    const value = facts[fact as keyof Facts];
    return value ? [{ key: defineSearchAttributeKey(name, 'KEYWORD'), value }] : [];
  });
  if (searchable && pairs.length > 0) upsertSearchAttributes(pairs);
}
