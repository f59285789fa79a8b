// The plugin's log, at a level of your choice. What `console` prints goes there too.

import { write } from "mortise:plugin/log@0.1.0";

export const debug = (message: string): void => write("debug", message);
export const info = (message: string): void => write("info", message);
export const warn = (message: string): void => write("warn", message);
export const error = (message: string): void => write("error", message);
