// The current call.

import * as host from "mortise:plugin/context@0.1.0";
import { report } from "mortise:plugin/progress@0.1.0";

/** The id that this component is loaded under. */
export const pluginId = (): string => host.pluginId();

/** The caller, as verified by the host. */
export const user = (): string => host.user();

export const isAdministrator = (): boolean => host.administrator();

/** The plugin that the caller's token is limited to, if it is. */
export const callingPlugin = (): string | undefined => host.callingPlugin();

/** Whether the host will refuse every write. */
export const isReadonly = (): boolean => host.readonly();

/** The time left before the host ends the call. */
export const remainingMs = (): number => Number(host.remainingMs());

/** Tells a caller who asked for progress how far the work is. A report is dropped unless `done` has grown. */
export function progress(done: number, total?: number, message?: string): void {
  report(done, total, message);
}
