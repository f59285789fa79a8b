import { Avatar } from "@mantine/core";
// prettier-ignore
import {
  Bell, BookOpen, Bot, Calculator, Calendar, ChartColumn, Cloud, Code, CreditCard, Database, FileText, Folder, Globe,
  Image, Key, Languages, Mail, MapPin, MessageSquare, Plug, Puzzle, Search, Server, Shield, ShoppingCart, Sparkles,
  Table, Terminal, Thermometer, Users, Wrench, Zap, type LucideIcon,
} from "lucide-react";

// prettier-ignore
export const NAMED_ICONS = new Map<string, LucideIcon>(Object.entries({
  puzzle: Puzzle, plug: Plug, wrench: Wrench, bot: Bot, sparkles: Sparkles, zap: Zap, globe: Globe, cloud: Cloud,
  server: Server, database: Database, table: Table, chart: ChartColumn, calculator: Calculator, code: Code,
  terminal: Terminal, search: Search, file: FileText, folder: Folder, book: BookOpen, image: Image, mail: Mail,
  message: MessageSquare, bell: Bell, calendar: Calendar, users: Users, map: MapPin, cart: ShoppingCart,
  card: CreditCard, key: Key, shield: Shield, languages: Languages, thermometer: Thermometer,
}));

const COLOURS = ["brand", "blue", "indigo", "violet", "grape", "pink", "orange", "cyan"];
const graphemes = new Intl.Segmenter();

function firstCharacter(text: string): string {
  return graphemes.segment(text.trim()).containing(0)?.segment ?? "";
}

export function isEmoji(icon: string): boolean {
  return /^\P{ASCII}|^[\d#*]\uFE0F/u.test(icon);
}

interface Props {
  /** An emoji, the name of an icon or a data URI. Anything else, a link included, gives the name's initial. */
  icon: string | null | undefined;
  name: string;
  size?: number;
}

export function Icon({ icon, name, size = 40 }: Props) {
  const text = icon ?? "";
  const Named = NAMED_ICONS.get(text);
  const hash = Array.from(name).reduce((sum, letter) => sum + letter.charCodeAt(0), 0);
  // As an image, even an SVG can neither run a script nor load anything.
  const image = text.startsWith("data:image/") ? text : null;
  return (
    <Avatar src={image} size={size} radius="md" color={COLOURS[hash % COLOURS.length]} aria-hidden>
      {Named ? (
        <Named size={size / 2} />
      ) : (
        <span style={{ fontSize: size * 0.46 }}>{firstCharacter(isEmoji(text) ? text : name.toUpperCase())}</span>
      )}
    </Avatar>
  );
}
