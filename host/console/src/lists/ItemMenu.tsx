import { ActionIcon, Menu } from "@mantine/core";
import { Ellipsis, type LucideIcon } from "lucide-react";
import { useRef } from "react";
import { useMessages } from "./messages";

export interface Action {
  label: string;
  icon: LucideIcon;
  danger?: boolean;
  run: () => void;
}

export function ItemMenu({ name, actions }: { name: string; actions: Action[] }) {
  const button = useRef<HTMLButtonElement>(null);
  const choose = (action: Action) => {
    // A dialog gives the focus back to whatever had it, and the item will be gone by then.
    button.current?.focus();
    action.run();
  };
  return (
    <Menu position="bottom-end" shadow="md" returnFocus>
      <Menu.Target>
        <ActionIcon ref={button} display="flex" variant="subtle" color="gray" aria-label={useMessages().actions(name)}>
          <Ellipsis size={18} />
        </ActionIcon>
      </Menu.Target>
      <Menu.Dropdown miw={160}>
        {actions.map((action) => (
          <Menu.Item
            key={action.label}
            color={action.danger ? "red" : undefined}
            leftSection={<action.icon size={15} />}
            onClick={() => choose(action)}
          >
            {action.label}
          </Menu.Item>
        ))}
      </Menu.Dropdown>
    </Menu>
  );
}
