import { createContext } from "react";

/** What one view wants the model to know. */
export interface ModelContext {
  app: string;
  plugin: string;
  text?: string;
  structuredContent?: Record<string, unknown>;
}

export interface Conversation {
  /** Whether the agent is answering, or cannot. */
  busy: boolean;
  /** Sends a message as the user's. */
  say: (text: string) => void;
  /** Replaces what that view last gave. */
  inform: (view: string, context: ModelContext | undefined) => void;
}

/** Views outside a conversation are offered neither messages nor the model's context. */
export const CurrentConversation = createContext<Conversation | undefined>(undefined);
