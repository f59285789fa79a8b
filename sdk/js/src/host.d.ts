// What the engine makes of the WIT. A `result` returns its value, or throws an error with a `payload`.

declare module "mortise:plugin/storage@0.1.0" {
  export function get(key: string): Uint8Array | undefined;
  export function scan(prefix: string, after: string | undefined): [string, Uint8Array][];
  export function set(key: string, value: Uint8Array): void;
  function _delete(key: string): void;
  export { _delete as delete };
  export function compareAndSwap(key: string, expected: Uint8Array | undefined, next: Uint8Array | undefined): boolean;
}

declare module "mortise:plugin/contributions@0.1.0" {
  export function read(
    point: string,
    start: number,
    count: number,
  ): { contributor: string; data: string; approved: boolean }[];
  export function file(point: string, index: number, path: string): Uint8Array;
  export function files(point: string, index: number): string[];
}

declare module "mortise:plugin/memo@0.1.0" {
  export function get(key: string): Uint8Array | undefined;
  export function set(key: string, value: Uint8Array): void;
}

declare module "mortise:plugin/throttle@0.1.0" {
  export function admit(key: string, limit: number, windowMs: number): number | undefined;
}

declare module "mortise:plugin/settings@0.1.0" {
  export function read(): string;
}

declare module "mortise:plugin/satellites@0.1.0" {
  export function granted(): string[];
  export function scan(name: string, after: [string, string] | undefined): { user: string; id: string; data: string }[];
}

declare module "mortise:plugin/catalogue@0.1.0" {
  export function tools(): string[];
  export function describe(name: string): string | undefined;
  export function requestApproval(name: string, json: string): string;
  export function call(requests: { name: string; arguments: string; approval: string | undefined }[]): string[];
}

declare module "mortise:plugin/context@0.1.0" {
  export function pluginId(): string;
  export function user(): string;
  export function administrator(): boolean;
  export function callingPlugin(): string | undefined;
  export function readonly(): boolean;
  export function remainingMs(): bigint;
}

declare module "mortise:plugin/log@0.1.0" {
  export function write(level: "debug" | "info" | "warn" | "error", message: string): void;
}

declare module "mortise:plugin/progress@0.1.0" {
  export function report(done: number, total: number | undefined, message: string | undefined): void;
}

declare module "mortise:plugin/client@0.1.0" {
  export function capabilities(): string;
  export function meta(): string;
  export function ask(key: string, method: string, params: string): string | undefined;
  export function keep(key: string, value: string): void;
  export function kept(key: string): string | undefined;
  export function tell(level: "debug" | "info" | "warn" | "error", message: string): void;
  export function returnsResult(): void;
}

declare module "mortise:plugin/announce@0.1.0" {
  export function resourceUpdated(uri: string): void;
  export function setListed(listing: "tools" | "prompts" | "resources", name: string, listed: boolean): void;
}

declare module "wasi:filesystem/preopens@0.2.10" {
  export interface Descriptor {
    openAt(
      lookup: { symlinkFollow: boolean },
      path: string,
      open: { create?: boolean; directory?: boolean; truncate?: boolean },
      access: { read?: boolean; write?: boolean },
    ): Descriptor;
    read(length: bigint, offset: bigint): [Uint8Array, boolean];
    write(buffer: Uint8Array, offset: bigint): bigint;
    readDirectory(): { readDirectoryEntry(): { name: string } | undefined };
    unlinkFileAt(path: string): void;
  }
  export function getDirectories(): [Descriptor, string][];
}

declare module "wasi:cli/exit@0.2.10" {
  export function exit(status: { tag: "err" }): never;
}
