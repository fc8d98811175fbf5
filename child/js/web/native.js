import { native } from '../engine/native.js'

export const web = native.web()
