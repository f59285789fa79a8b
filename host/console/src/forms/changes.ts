/** The keys of `after` that differ from `before`, so that an edit cannot overwrite what it did not touch. */
export function changes<T extends object>(before: Partial<T>, after: T): Partial<T> {
  const differs = ([key, value]: [string, unknown]) => JSON.stringify(value) !== JSON.stringify(before[key as keyof T]);
  return Object.fromEntries(Object.entries(after).filter(differs)) as Partial<T>;
}

export function isEmpty(object: object): boolean {
  return Object.keys(object).length === 0;
}
