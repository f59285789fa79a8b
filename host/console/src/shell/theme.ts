import { createTheme, type CSSVariablesResolver } from "@mantine/core";

const sans =
  '-apple-system, BlinkMacSystemFont, "Segoe UI", Roboto, "Helvetica Neue", Arial, "PingFang SC", "Microsoft YaHei", "Noto Sans CJK SC", sans-serif';

// prettier-ignore
export const theme = createTheme({
  fontFamily: sans,
  primaryColor: "brand",
  primaryShade: { light: 7, dark: 7 },
  defaultRadius: "md",
  cursorType: "pointer",
  respectReducedMotion: true,
  colors: {
    brand: ["#effcf9", "#d3f6ee", "#a3ecdd", "#5edcc6", "#2dc5af", "#14a896", "#0d8f82", "#0f766e", "#115e59", "#134e4a"],
    dark: ["#e4e7eb", "#c2c7ce", "#9aa1ab", "#727a85", "#363b43", "#2b3037", "#22262c", "#1a1d22", "#131519", "#0d0f12"],
  },
  headings: {
    fontFamily: sans,
    fontWeight: "600",
    sizes: { h1: { fontSize: "1.375rem" }, h2: { fontSize: "1rem" }, h3: { fontSize: "0.9375rem" } },
  },
  components: {
    Badge: { defaultProps: { variant: "light", radius: "sm", tt: "none", fw: 500 } },
    Select: { defaultProps: { allowDeselect: false, checkIconPosition: "right" } },
    Switch: { defaultProps: { withThumbIndicator: false } },
    Tooltip: { defaultProps: { multiline: true, maw: 320, events: { hover: true, focus: true, touch: true } } },
  },
});

/** Mantine's own secondary and tinted text is too faint for WCAG AA, and its dark warnings too loud. */
export const colours: CSSVariablesResolver = () => ({
  variables: {},
  light: {
    "--mantine-color-dimmed": "#5f6772",
    "--mantine-color-error": "#c92a2a",
    "--mantine-color-green-light-color": "#1b6b2f",
    "--mantine-color-orange-light-color": "#a83a08",
    "--mantine-color-red-light-color": "#b02020",
    "--mantine-color-placeholder": "#868e96",
  },
  dark: {
    "--mantine-color-error": "#ff8787",
    "--mantine-color-gray-light": "#2b3037",
    "--mantine-color-red-light": "#432226",
    "--mantine-color-red-light-color": "#ffb3b3",
    "--mantine-color-orange-light": "#452d1a",
    "--mantine-color-orange-light-color": "#ffc999",
  },
});
