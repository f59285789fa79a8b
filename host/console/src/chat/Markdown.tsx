import { Anchor, Typography } from "@mantine/core";
import type { ReactNode } from "react";
import ReactMarkdown, { type Components } from "react-markdown";
import remarkGfm from "remark-gfm";
import classes from "./chat.module.css";

function OutsideLink({ href = "", children }: { href?: string; children?: ReactNode }) {
  if (!/^(https?:\/\/|mailto:)/i.test(href)) return children;
  return (
    <Anchor
      href={href}
      title={href}
      target="_blank"
      rel="noopener noreferrer"
      inherit
      c="var(--accent)"
      underline="always"
    >
      {children}
    </Anchor>
  );
}

const components: Components = {
  a: OutsideLink,
  // Loading an image would send whatever the model wrote into its address to another server.
  img: ({ src, alt }) => <OutsideLink href={src}>{alt === "" ? src : alt}</OutsideLink>,
};

/** A model's text. HTML in it is shown as text. */
export default function Markdown({ text }: { text: string }) {
  return (
    <Typography className={classes.markdown}>
      <ReactMarkdown remarkPlugins={[remarkGfm]} components={components}>
        {text}
      </ReactMarkdown>
    </Typography>
  );
}
