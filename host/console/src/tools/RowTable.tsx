import {
  ActionIcon,
  Button,
  Checkbox,
  Group,
  NativeSelect,
  Stack,
  Switch,
  Table,
  Text,
  TextInput,
} from "@mantine/core";
import { Check, CornerDownRight, ListPlus, Plus, Trash2 } from "lucide-react";
import type { ReactNode } from "react";
import { useWords } from "../components/messages";
import { shown } from "../forms/fields";
import { useMessages } from "./messages";
import { blankRow, defaultOf, FILE_TYPES, VALUE_TYPES, withType, type Row } from "./rows";
import classes from "./rows.module.css";

/** A row with its place in the tree. */
interface Line {
  row: Row;
  depth: number;
  /** Its position, such as "2.1". */
  number: string;
  /** Whether it describes an Array's elements, which needs exactly one row. */
  isElement: boolean;
  update: (row: Row) => void;
  remove: () => void;
}

function linesOf(rows: Row[], onChange: (rows: Row[]) => void, parent?: Line): Line[] {
  return rows.flatMap((row, index) => {
    const line: Line = {
      row,
      depth: parent ? parent.depth + 1 : 0,
      number: `${parent ? `${parent.number}.` : ""}${index + 1}`,
      isElement: parent?.row.type === "Array",
      update: (next) => onChange(rows.with(index, next)),
      remove: () => onChange(rows.toSpliced(index, 1)),
    };
    return [line, ...linesOf(row.children ?? [], (children) => line.update({ ...row, children }), line)];
  });
}

interface Column {
  title: string;
  width?: number | string;
  /** Whether the column means anything for this line. */
  applies?: (line: Line) => boolean;
  show: (row: Row, line: Line) => ReactNode;
  edit: (line: Line, label: string) => ReactNode;
}

interface Props {
  side: "input" | "output";
  /** Whether the rows are parts of an HTTP exchange, and so have a place and a switch. */
  http: boolean;
  /** The tool's path. The inputs that it names are required whatever their rows say. */
  path: string;
  rows: Row[];
  showFaults: boolean;
  /** Without it, the table is read-only. */
  onChange?: (rows: Row[]) => void;
}

function useColumns({ side, http, path, showFaults }: Props): Column[] {
  const t = useMessages();
  const words = useWords();
  const isInput = side === "input";
  const fillsPath = ({ row, depth }: Line) =>
    depth === 0 && (row.injectMethod ?? "Path") === "Path" && path.includes(`{${row.wireName ?? row.name}}`);
  const tick = (on = false) => on && <Check size={16} role="img" aria-label="✓" />;
  const text = (key: "name" | "description"): Pick<Column, "title" | "edit"> => ({
    title: words[key],
    edit: ({ row, update }, label) => (
      <TextInput
        size="xs"
        flex={1}
        aria-label={label}
        value={row[key] ?? ""}
        error={showFaults && !row[key]?.trim()}
        onChange={(event) => update({ ...row, [key]: event.currentTarget.value })}
      />
    ),
  });
  const columns: (Column | false)[] = [
    {
      ...text("name"),
      width: "21%",
      show: (row) => (
        <Text size="xs" ff="monospace" miw={0}>
          {row.name}
        </Text>
      ),
    },
    { ...text("description"), show: (row) => row.description },
    {
      title: words.type,
      width: 108,
      show: (row) => row.type,
      edit: ({ row, update }, label) => (
        <NativeSelect
          size="xs"
          aria-label={label}
          data={[...VALUE_TYPES, ...FILE_TYPES]}
          value={row.type}
          onChange={(event) => update(withType(row, event.currentTarget.value as Row["type"]))}
        />
      ),
    },
    isInput &&
      http && {
        title: t.place,
        width: 118,
        applies: ({ depth }) => depth === 0,
        show: (row) => row.injectMethod ?? t.automatic,
        edit: ({ row, update }, label) => (
          <NativeSelect
            size="xs"
            aria-label={label}
            data={[{ value: "", label: t.automatic }, "Body", "Path", "Query", "Header"]}
            value={row.injectMethod ?? ""}
            onChange={(event) =>
              update({ ...row, injectMethod: (event.currentTarget.value || undefined) as Row["injectMethod"] })
            }
          />
        ),
      },
    isInput && {
      title: t.isRequired,
      width: 70,
      applies: ({ isElement }) => !isElement,
      show: (row, line) => tick(row.required || fillsPath(line)),
      edit: (line, label) => (
        <Checkbox
          size="xs"
          aria-label={label}
          disabled={fillsPath(line)}
          checked={fillsPath(line) || (line.row.required ?? false)}
          onChange={(event) => line.update({ ...line.row, required: event.currentTarget.checked })}
        />
      ),
    },
    isInput && {
      title: t.defaultValue,
      width: 110,
      applies: ({ isElement }) => !isElement,
      show: (row) => shown(row.defaultValue ?? undefined),
      edit: ({ row, update }, label) => (
        <TextInput
          size="xs"
          aria-label={label}
          value={shown(row.defaultValue ?? undefined)}
          onChange={(event) => update({ ...row, defaultValue: defaultOf(event.currentTarget.value, row.type) })}
        />
      ),
    },
    http && {
      title: t.isEnabled,
      width: 64,
      applies: ({ isElement }) => !isElement,
      show: (row) => tick(row.enabled ?? true),
      edit: ({ row, update }, label) => (
        <Switch
          size="xs"
          aria-label={label}
          checked={row.enabled ?? true}
          onChange={(event) => update({ ...row, enabled: event.currentTarget.checked })}
        />
      ),
    },
  ];
  return columns.filter((column) => column !== false);
}

function RowActions({ line: { row, number, isElement, update, remove } }: { line: Line }) {
  const t = useMessages();
  const children = row.children ?? [];
  return (
    <Group gap={0} justify="flex-end" wrap="nowrap">
      {(row.type === "Object" || (row.type === "Array" && !children.length)) && (
        <ActionIcon
          variant="subtle"
          title={t.addField}
          aria-label={`${t.addField} ${number}`}
          onClick={() => update({ ...row, children: [...children, blankRow()] })}
        >
          <ListPlus size={16} />
        </ActionIcon>
      )}
      <ActionIcon
        variant="subtle"
        color="gray"
        style={{ visibility: isElement ? "hidden" : undefined }}
        title={t.remove}
        aria-label={`${t.remove} ${number}`}
        onClick={remove}
      >
        <Trash2 size={15} />
      </ActionIcon>
    </Group>
  );
}

export function RowTable(props: Props) {
  const { side, http, rows, onChange } = props;
  const t = useMessages();
  const columns = useColumns(props);
  const cell = (line: Line, { applies, edit, show, title }: Column) =>
    applies?.(line) !== false && (onChange ? edit(line, `${title} ${line.number}`) : show(line.row, line));
  const indented = ({ depth }: Line, content: ReactNode) => (
    <Group gap={4} wrap="nowrap" pl={Math.max(0, Math.min(depth, 6) - 1) * 14}>
      {depth > 0 && <CornerDownRight size={14} className={classes.branch} />}
      {content}
    </Group>
  );
  return (
    <Stack gap="xs">
      {rows.length ? (
        <Table.ScrollContainer minWidth={0} type="native">
          <Table
            className={classes.table}
            mod={{ wide: http && side === "input" }}
            horizontalSpacing={4}
            verticalSpacing={onChange ? 4 : 8}
            withRowBorders={!onChange}
          >
            <Table.Thead>
              <Table.Tr>
                {columns.map(({ title, width }) => (
                  <Table.Th key={title} w={width}>
                    {title}
                  </Table.Th>
                ))}
                {onChange && <Table.Td w={64} />}
              </Table.Tr>
            </Table.Thead>
            <Table.Tbody>
              {linesOf(rows, (next) => onChange?.(next)).map((line) => (
                <Table.Tr key={line.number}>
                  {columns.map((column, index) => (
                    <Table.Td key={column.title}>
                      {index ? cell(line, column) : indented(line, cell(line, column))}
                    </Table.Td>
                  ))}
                  {onChange && (
                    <Table.Td>
                      <RowActions line={line} />
                    </Table.Td>
                  )}
                </Table.Tr>
              ))}
            </Table.Tbody>
          </Table>
        </Table.ScrollContainer>
      ) : (
        <Text size="sm" c="dimmed">
          {side === "input" ? t.noInputs : t.noOutputs}
        </Text>
      )}
      {onChange && (
        <Button
          size="compact-sm"
          variant="subtle"
          w="fit-content"
          leftSection={<Plus size={14} />}
          onClick={() => onChange([...rows, blankRow()])}
        >
          {side === "input" ? t.addInput : t.addOutput}
        </Button>
      )}
    </Stack>
  );
}
