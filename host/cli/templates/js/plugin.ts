/**
 * Greets a person by name. Use it when the user asks you to say hello to someone.
 * @param name The name of the person to greet.
 */
export function greet(name: string) {
  // The model reads this, so say what would be right.
  if (!name.trim()) throw new Error("the name is empty; give the name of a person");
  console.log(`greeting ${name}`);
  return { greeting: `Hello, ${name}!` };
}
