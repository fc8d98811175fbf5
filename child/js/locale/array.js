/** @param {ArrayLike<any>} array @param {unknown} locales @param {unknown} options */
export const toLocaleString = (array, locales, options) =>
  Array.from(array, item => item?.toLocaleString(locales, options)).join(',')
