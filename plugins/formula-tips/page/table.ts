export interface Table {
  name: string;
  fields: { name: string; type: string }[];
  /** Tables that a formula reaches through a link field, as `{Link.Field}`. */
  links?: { field: string; table: Table }[];
}

/** A sample. An application would pass its own. */
export const ORDERS: Table = {
  name: "Orders",
  fields: [
    { name: "Order No", type: "text" },
    { name: "Unit Price", type: "number" },
    { name: "Quantity", type: "number" },
    { name: "Order Date", type: "date" },
    { name: "Due Date", type: "date" },
    { name: "Paid", type: "checkbox" },
    { name: "备注", type: "text" },
  ],
  links: [
    {
      field: "Customer",
      table: {
        name: "Customers",
        fields: [
          { name: "First Name", type: "text" },
          { name: "Last Name", type: "text" },
          { name: "Discount", type: "number" },
        ],
      },
    },
  ],
};

/** Every field that a formula may use, under the name that it must use. */
export function reachableFields(table: Table): { name: string; type: string; table: string }[] {
  const linked = (table.links ?? []).flatMap((link) =>
    link.table.fields.map(({ name, type }) => ({ name: `${link.field}.${name}`, type, table: link.table.name })),
  );
  return [...table.fields.map((field) => ({ ...field, table: table.name })), ...linked];
}
