// Read-only data sets that other plugins, or the application, publish. List them in `permissions.satellites`.

import * as host from "mortise:plugin/satellites@0.1.0";
import { checked } from "./errors.ts";

export interface Row<T> {
  user: string;
  id: string;
  data: T;
}

/** The satellites that this call may read. */
export function granted(): string[] {
  return host.granted();
}

/** The calling user's rows, or everyone's if an administrator has granted that, fetched a page at a time. */
export function* read<T = unknown>(name: string): Generator<Row<T>> {
  let after: [string, string] | undefined;
  for (let page; (page = checked(() => host.scan(name, after))).length;) {
    for (const { user, id, data } of page) {
      after = [user, id];
      yield { user, id, data: JSON.parse(data) as T };
    }
  }
}
