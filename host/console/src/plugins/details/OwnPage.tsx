import { Paper } from "@mantine/core";
import { useEffect, useState } from "react";
import { api, body } from "../../api/client";
import { Loading } from "../../components/Loaded";
import { Problem } from "../../components/Problem";
import { nameOf, type Plugin } from "../plugin";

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
  return (
    <Paper
      component="iframe"
      withBorder
      title={nameOf(plugin)}
      src={url}
      sandbox="allow-scripts allow-forms allow-modals allow-popups allow-downloads"
      w="100%"
      h="70dvh"
    />
  );
}
