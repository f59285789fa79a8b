import { Badge, Card, Code, NavLink, Stack, Text, TextInput } from "@mantine/core";
import { useDebouncedValue } from "@mantine/hooks";
import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { FileText, FolderOpen, Search } from "lucide-react";
import { useState } from "react";
import { Link } from "wouter";
import { api, body } from "../api/client";
import { Empty } from "../components/Empty";
import { Loaded } from "../components/Loaded";
import { appPath } from "./address";
import { useMessages } from "./messages";
import { useKeptStates } from "./viewStates";

export function FilePicker({ tool, extensions }: { tool: string; extensions: string[] }) {
  const t = useMessages();
  const keptAt = useKeptStates();
  const [typed, setTyped] = useState("");
  const [query] = useDebouncedValue(typed.trim(), 200);
  const files = useQuery({
    queryKey: ["apps", "files", tool, query],
    queryFn: () => body(api.POST("/api/v1/apps/files", { body: { tool, query } })),
    placeholderData: keepPreviousData,
  });
  return (
    <Stack>
      <TextInput
        type="search"
        aria-label={t.findFile}
        placeholder={t.findFile}
        leftSection={<Search size={16} />}
        maw={360}
        value={typed}
        onChange={(event) => setTyped(event.target.value)}
      />
      <Loaded query={files}>
        {({ paths, complete }) => (
          <Card withBorder p="xs">
            {paths.map((path) => (
              <NavLink
                key={path}
                component={Link}
                href={appPath(tool, { file: path })}
                label={path}
                leftSection={<FileText size={16} />}
                rightSection={keptAt({ tool, file: path }).get() && <Badge color="orange">{t.unsaved}</Badge>}
              />
            ))}
            {paths.length === 0 && query && <Empty icon={Search} title={t.noMatch} />}
            {paths.length === 0 && !query && (
              <Empty icon={FolderOpen} title={t.noFiles} hint={t.noFilesHint(extensions.join(", "))}>
                <Code>mortise serve --files DIR</Code>
              </Empty>
            )}
            {!complete && (
              <Text size="sm" c="dimmed" p="sm">
                {t.moreFiles}
              </Text>
            )}
          </Card>
        )}
      </Loaded>
    </Stack>
  );
}
