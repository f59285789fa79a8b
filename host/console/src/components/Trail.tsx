import { Anchor, Breadcrumbs } from "@mantine/core";
import { Link } from "wouter";

/** Links to the pages above this one, outermost first. */
export function Trail({ steps }: { steps: { href: string; label: string }[] }) {
  return (
    <Breadcrumbs mb="sm" separatorMargin={6}>
      {steps.map(({ href, label }, index) => (
        <Anchor key={href} component={Link} href={href} size="sm" c="dimmed" maw={240} truncate>
          {index === 0 && <span aria-hidden>← </span>}
          {label}
        </Anchor>
      ))}
    </Breadcrumbs>
  );
}
