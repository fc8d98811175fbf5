import { native } from '../engine/native.js'

export const data = native.data()
