import { ActionIcon, Button, FileButton, Group, Input, Popover, SimpleGrid, Stack, TextInput } from "@mantine/core";
import { useState } from "react";
import { Icon, isEmoji, NAMED_ICONS } from "../components/Icon";
import { readAsDataUri } from "./files";
import { useMessages } from "./messages";

/** In base64, this stays within the 65,536 characters that an icon may have. */
const MAX_IMAGE_BYTES = 47 * 1024;

interface Props {
  value: string | null;
  name: string;
  onChange: (icon: string | null) => void;
}

export function IconPicker({ value, name, onChange }: Props) {
  const t = useMessages();
  const [opened, setOpened] = useState(false);
  const [tooLarge, setTooLarge] = useState(false);
  const choose = (icon: string | null) => {
    onChange(icon);
    setOpened(false);
  };
  const upload = (file: File | null) => {
    setTooLarge(file !== null && file.size > MAX_IMAGE_BYTES);
    if (file && file.size <= MAX_IMAGE_BYTES) void readAsDataUri(file).then(choose);
  };
  return (
    <Input.Wrapper label={t.icon} labelElement="div" flex="none">
      <Popover opened={opened} onChange={setOpened} position="bottom-start" trapFocus returnFocus shadow="md">
        <Popover.Target>
          <ActionIcon
            display="flex"
            variant="default"
            size={36}
            aria-label={t.chooseIcon}
            onClick={() => setOpened(!opened)}
          >
            <Icon icon={value ?? (name ? null : "puzzle")} name={name} size={34} />
          </ActionIcon>
        </Popover.Target>
        {/* Mantine's attribute keeps Escape from closing the dialog behind as well. */}
        <Popover.Dropdown
          ref={(menu) =>
            menu
              ?.querySelectorAll("button, input")
              .forEach((control) => control.setAttribute("data-mantine-stop-propagation", "true"))
          }
        >
          <Stack gap="sm">
            <SimpleGrid cols={8} spacing={2}>
              {[...NAMED_ICONS].map(([key, Named]) => (
                <ActionIcon
                  key={key}
                  size="lg"
                  variant={key === value ? "filled" : "subtle"}
                  color={key === value ? undefined : "gray"}
                  aria-label={key}
                  onClick={() => choose(key)}
                >
                  <Named size={18} />
                </ActionIcon>
              ))}
            </SimpleGrid>
            <TextInput
              size="xs"
              label={t.emoji}
              maxLength={16}
              defaultValue={value && isEmoji(value) ? value : ""}
              onChange={(event) => onChange(event.currentTarget.value || null)}
            />
            <Group justify="space-between">
              <FileButton accept="image/*" onChange={upload}>
                {(props) => (
                  <Button {...props} size="xs" variant="default">
                    {t.upload}
                  </Button>
                )}
              </FileButton>
              <Button size="xs" variant="subtle" color="gray" onClick={() => choose(null)}>
                {t.noIcon}
              </Button>
            </Group>
            {tooLarge && <Input.Error>{t.imageTooLarge}</Input.Error>}
          </Stack>
        </Popover.Dropdown>
      </Popover>
    </Input.Wrapper>
  );
}
