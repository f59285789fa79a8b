// What other plugins have contributed to this plugin's points.

import * as host from "mortise:plugin/contributions@0.1.0";
import { adopt } from "./encoding.ts";
import { checked } from "./errors.ts";

export interface Contribution<T> {
  /** Its place among the point's contributions. It holds for this call, and as long as the memo. */
  index: number;
  contributor: string;
  /** It has passed the point's schema. */
  data: T;
  /** False if it matches the point's `approvalIf` and no operator has approved it. */
  approved: boolean;
  /** The paths that it names at the point's `filesAt`, and those in the folders named there. */
  files(): string[];
  file(path: string): Uint8Array;
}

/** The current contributions to a point, ordered by contributor. `point` is a full id, or the name after the slash. */
export function read<T = unknown>(point: string, start = 0, count = 2 ** 32 - 1): Contribution<T>[] {
  return checked(() => host.read(point, start, count)).map(({ contributor, data, approved }, offset) => ({
    index: start + offset,
    contributor,
    data: JSON.parse(data) as T,
    approved,
    files: () => checked(() => host.files(point, start + offset)),
    file: (path) => adopt(checked(() => host.file(point, start + offset, path))),
  }));
}
