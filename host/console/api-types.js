// Reads the host's OpenAPI document on standard input, and prints the content of src/api/schema.d.ts.
import { stdin, stdout } from "node:process";
import { json } from "node:stream/consumers";
import generate, { astToString, COMMENT_HEADER } from "openapi-typescript";

stdout.write(COMMENT_HEADER + astToString(await generate(await json(stdin), { defaultNonNullable: false })));
