declare module "mortise-plugin" {}

declare module "mortise-exported" {
  const exported: import("./exported.ts").Exported[];
  export default exported;
}
