import { Paper, useComputedColorScheme } from "@mantine/core";
import { useEffect, useRef, useState } from "react";
import { api, body } from "../../api/client";
import { Loading } from "../../components/Loaded";
import { Problem } from "../../components/Problem";
import { useLanguage } from "../../i18n";
import { nameOf, type Plugin } from "../plugin";

function Frame({ title, url }: { title: string; url: string }) {
  const theme = useComputedColorScheme("light", { getInitialValueInEffect: false });
  const address = `${url}&theme=${theme}&lang=${useLanguage()}`;
  const [first] = useState(address);
  const frame = useRef<HTMLIFrameElement>(null);
  const shown = useRef(address);
  useEffect(() => {
    // Only the fragment differs, so the page keeps its draft; and unlike `src`, this adds nothing to the history.
    if (shown.current !== address) frame.current?.contentWindow?.location.replace(address);
    shown.current = address;
  }, [address]);
  return (
    <Paper
      component="iframe"
      ref={frame}
      withBorder
      title={title}
      src={first}
      sandbox="allow-scripts allow-forms allow-modals allow-popups allow-downloads"
      w="100%"
      h="70dvh"
    />
  );
}

/** The plugin's own front page, with a token that reaches that plugin alone. */
export function OwnPage({ plugin }: { plugin: Plugin }) {
  const id = plugin.id ?? "";
  const [url, setUrl] = useState<string>();
  const [error, setError] = useState<unknown>();
  // Not a query: a refreshed token would reload the page under its user.
  useEffect(() => {
    body(api.POST("/api/v1/plugins/{id}/page-token", { params: { path: { id } } })).then(
      (page) => setUrl(page.url),
      setError,
    );
  }, [id]);
  if (!url) return error ? <Problem error={error} /> : <Loading />;
  return <Frame title={nameOf(plugin)} url={url} />;
}
