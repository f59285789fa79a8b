import { Button, type ButtonProps } from "@mantine/core";
import type { LucideIcon } from "lucide-react";
import type { ComponentProps } from "react";
import { Link } from "wouter";

interface Props extends Pick<ButtonProps, "variant">, Pick<ComponentProps<"button">, "onClick" | "ref"> {
  icon: LucideIcon;
  label: string;
  href?: string;
}

/** An action of a compact page header. A narrow screen shows only its icon. */
export function HeaderButton({ icon: Icon, label, href, variant = "default", ...button }: Props) {
  const look = { variant, px: 10, "aria-label": label, title: label };
  const content = (
    <>
      <Icon size={16} />
      <span className="mantine-visible-from-sm" style={{ marginInlineStart: 8 }}>
        {label}
      </span>
    </>
  );
  return href ? (
    <Button component={Link} href={href} {...look}>
      {content}
    </Button>
  ) : (
    <Button {...look} {...button}>
      {content}
    </Button>
  );
}
