/** A test keeps this equal to package.json's, which the CLI cannot count on finding once it is bundled. */
export const VERSION = "0.1.0";
