import type { CallToolResult } from '@modelcontextprotocol/server';
import type { JsonObject } from '../base/json.ts';

export const READ_ONLY = {
  readOnlyHint: true,
  destructiveHint: false,
  idempotentHint: true,
  openWorldHint: false,
};

/** The text repeats the data, for clients that read only text. */
export function jsonResult(data: JsonObject): CallToolResult {
  return { content: [{ type: 'text', text: JSON.stringify(data) }], structuredContent: data };
}
