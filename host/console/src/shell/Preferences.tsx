import { ActionIcon, Group, Menu, useMantineColorScheme } from "@mantine/core";
import { Check, Languages, SunMoon, type LucideIcon } from "lucide-react";
import { language, useLanguage } from "../i18n";
import { useMessages } from "./messages";

interface ChoiceProps<T extends string> {
  label: string;
  icon: LucideIcon;
  options: Record<T, string>;
  value: T;
  onChange: (value: T) => void;
}

function Choice<T extends string>({ label, icon: Icon, options, value, onChange }: ChoiceProps<T>) {
  return (
    <Menu width={160}>
      <Menu.Target>
        <ActionIcon variant="subtle" color="gray" size="lg" aria-label={label} title={label}>
          <Icon size={18} />
        </ActionIcon>
      </Menu.Target>
      <Menu.Dropdown>
        {(Object.keys(options) as T[]).map((option) => (
          <Menu.Item
            key={option}
            onClick={() => onChange(option)}
            rightSection={option === value && <Check size={14} />}
          >
            {options[option]}
          </Menu.Item>
        ))}
      </Menu.Dropdown>
    </Menu>
  );
}

export function Preferences() {
  const t = useMessages();
  const { colorScheme, setColorScheme } = useMantineColorScheme({ keepTransitions: true });
  const languages = { en: "English", "zh-CN": "简体中文" };
  return (
    <Group gap={0} wrap="nowrap">
      <Choice label={t.language} icon={Languages} options={languages} value={useLanguage()} onChange={language.set} />
      <Choice label={t.theme} icon={SunMoon} options={t.themes} value={colorScheme} onChange={setColorScheme} />
    </Group>
  );
}
