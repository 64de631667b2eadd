/** The schema of a string, which by default may not be blank. */
export const stringSchema = (description: string, pattern = '\\S') => ({ description, type: 'string', pattern });
