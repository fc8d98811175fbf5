import { native } from '../engine/native.js'

export const icu = native.locale()
