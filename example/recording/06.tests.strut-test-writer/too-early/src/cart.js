export const total = () => 899;
