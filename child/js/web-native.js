import { native } from './native.js'

export const web = native.web()
