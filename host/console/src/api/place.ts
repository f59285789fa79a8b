/** What comes before every route: the path that the host is mounted at, and any `/orgs/<name>`. */
export const ROOT = location.pathname.replace(/\/$/, "");

/** Empty unless an application serves the host under a path. */
export const MOUNT = ROOT.replace(/\/orgs\/[^/]+$/, "");

export const DEFAULT_ORGANISATION = "default";

export function consoleOf(organisation: string): string {
  return organisation === DEFAULT_ORGANISATION ? `${MOUNT}/` : `${MOUNT}/orgs/${organisation}/`;
}
